name: spl
datasets:
  pie: {subspace_dim: 512}
paper:
  pie: {preprocessing: [l2], note: "the setting is ours, not the paper's"}
  office_caltech_surf: {preprocessing: [sumz], note: "the setting is ours, not the paper's"}
  office_caltech_decaf6: {preprocessing: []}
search:
  subspace_dim: {times: [0.25, 0.5, 1, 2]}
  n_components: [32, 64, 128, 256]
