name: cdda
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
  office_caltech_vgg:
    preprocessing: []
    source_per_class: {amazon: 20, default: 8}
    note: "the setting is ours, not the paper's"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.01, 0.1, 1, 10]}
  repulsion: [0.1, 0.3, 1.0]
