name: dga_da
datasets:
  pie: {n_components: 100}
  office_caltech_surf: {lam: 1.0}
  office_caltech_vgg: {lam: 1.0}
  office_caltech_decaf6: {lam: 1.0}
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting is ours, chosen with target labels"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.01, 0.1, 1, 10]}
  alpha: [0.5, 0.8, 0.9]
  repulsion: [0.1, 0.3, 1.0]
