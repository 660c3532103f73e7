name: artl
paper:
  office_caltech_surf: {preprocessing: [sumz]}
search:
  lam: {times: [0.1, 0.3, 1, 3, 10]}
  eta: {times: [0.1, 0.3, 1, 3, 10]}
  ridge: {times: [0.1, 0.3, 1, 3, 10]}
  init: [nn, logistic]
