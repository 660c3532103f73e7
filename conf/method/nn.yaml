name: nn
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg: {preprocessing: [], source_per_class: {amazon: 20, default: 8}}
search:
  n_neighbors: [1, 3, 5, 7, 10, 15]
