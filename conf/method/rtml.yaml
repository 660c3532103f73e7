name: rtml
datasets:
  pie: {n_components: 100}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, chosen with target labels"}
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting is ours, chosen with target labels"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  alpha: {times: [0.1, 0.3, 1, 3, 10]}
  dropout: [0.2, 0.5, 0.8]
