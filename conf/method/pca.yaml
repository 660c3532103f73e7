name: pca
datasets:
  pie: {n_components: 100}
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg:
    preprocessing: []
    n_components: 40
    note: "the setting was inferred from two published cells"
search:
  n_components: {times: [0.2, 0.33, 0.5, 0.67, 1, 1.5, 2, 3]}
