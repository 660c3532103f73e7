name: sa
datasets:
  pie: {n_components: 100}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, not the paper's"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
  office_caltech_vgg:
    preprocessing: []
    n_components: 20
    center: false
    source_per_class: {amazon: 20, default: 8}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  classifier: [nn, svm]
  C: [0.01, 1.0]
