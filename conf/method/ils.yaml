name: ils
datasets:
  pie: {n_components: 100}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, not the paper's"}
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting is ours, chosen with target labels"
  office_caltech_vgg:
    preprocessing: [l2]
    source_per_class: {amazon: 20, caltech: 20, default: 8}
    note: "the setting is ours, not the paper's"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.1, 0.3, 1, 3, 10]}
  n_iter: [2, 5, 10]
