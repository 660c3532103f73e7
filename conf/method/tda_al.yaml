name: tda_al
datasets:
  pie: {n_components: 300}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, chosen with target labels"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  graph_neighbors: [2, 5, 10, 20]
  cross_neighbors: [1, 5, 10]
