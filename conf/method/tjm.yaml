name: tjm
datasets:
  pie: {n_components: 100}
paper:
  pie:
    preprocessing: [sumz]
    n_components: 20
    note: "the setting behind the published column is unknown"
  office_caltech_surf: {preprocessing: [sumz]}
  office_caltech_vgg:
    preprocessing: []
    n_components: 100
    variant: port
    note: "the setting was inferred from two published cells"
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.01, 0.1, 1, 10]}
