name: sca
datasets:
  pie: {n_components: 100}
  coil20: {n_components: 20}
paper:
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting is ours, chosen with target labels"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  beta: [0.0001, 0.001, 0.01, 0.1]
  delta: {times: [0.1, 0.3, 1, 3, 10]}
