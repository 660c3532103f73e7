name: coral
paper:
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg:
    preprocessing: []
    center: false
    source_per_class: {amazon: 20, default: 8}
search:
  lam: {times: [0.1, 0.3, 1, 3, 10]}
  C: [0.001, 0.01, 1.0]
