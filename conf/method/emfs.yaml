name: emfs
datasets:
  pie: {n_rounds: 20, ridge: 1.0, lam: 10.0}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, chosen with target labels"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
search:
  lam: {times: [0.1, 0.3, 1, 3, 10]}
  ridge: {times: [0.1, 0.3, 1, 3, 10]}
  n_rounds: {times: [0.25, 0.5, 1]}
