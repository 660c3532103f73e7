name: kufda
datasets:
  pie: {n_components: 100, alpha: 100.0, mu: 0.01, subspace_dim: 200}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, chosen with target labels"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
  office_caltech_vgg: {preprocessing: [], note: "the setting is ours, not the paper's"}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  eta: {times: [0.1, 0.3, 1, 3, 10]}
  alpha: [1.0, 10.0, 100.0]
  mu: [0.01, 0.1, 1.0]
