name: tca
datasets:
  pie: {n_components: 100}
  office_caltech_surf: {kernel: linear, lam: 1.0}
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg:
    preprocessing: []
    kernel: linear
    lam: 1.0
    n_components: 100
    note: "the setting was inferred from two published cells"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.01, 0.1, 1, 10]}
  kernel: [primal, linear]
