name: ldada
paper:
  pie: {preprocessing: [l2], note: "the setting behind the published column is unknown"}
  office_caltech_surf:
    preprocessing: [sumz]
    note: "the setting behind the published column is unknown"
search:
  n_iter: [1, 2, 3, 5, 10]
