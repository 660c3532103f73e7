name: jgsa
datasets:
  pie: {n_components: 100}
  mnist_usps: {n_components: 100, beta: 0.01}
paper:
  pie:
    preprocessing: [sumz]
    n_components: 30
    note: "the setting behind the published column is unknown"
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg:
    preprocessing: []
    note: "the setting behind the published column is unknown"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  alpha: [0.1, 1.0, 10.0, 100.0]
  beta: {times: [0.1, 0.3, 1, 3, 10]}
  mu: [0.01, 0.1, 1.0]
