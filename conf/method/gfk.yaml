name: gfk
datasets:
  pie: {n_components: 100}
  office_caltech_vgg: {n_components: 30}
  office_caltech_decaf6: {n_components: 30}
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting behind the published column is unknown"
  office_caltech_vgg:
    preprocessing: []
    note: "the setting was inferred from two published cells"
search:
  n_components: {times: [0.25, 0.5, 0.75, 1, 1.5, 2, 3]}
