name: cdml
datasets:
  pie: {n_components: 100}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, not the paper's"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  rho: [0.01, 0.1, 1.0]
  mu: {times: [0.1, 0.3, 1, 3, 10]}
  graph_neighbors: [2, 5, 10, 20]
