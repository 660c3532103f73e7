name: meda
datasets:
  pie: {n_components: 100}
paper:
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg: {preprocessing: [], note: "the setting is ours, not the paper's"}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.1, 0.3, 1, 3, 10]}
  eta: {times: [0.1, 0.3, 1, 3, 10]}
  mu: [0.2, 0.5, 0.8]
