name: dicd
datasets:
  pie: {n_components: 100, rho: 1.0}
  office_caltech_surf: {n_components: 100, kernel: linear, lam: 1.0}
  office_caltech_vgg: {n_components: 100, kernel: linear, lam: 1.0}
  office_caltech_decaf6: {n_components: 100, kernel: linear, lam: 1.0}
paper:
  pie: {preprocessing: [l2]}
  office_caltech_surf: {preprocessing: [sumz]}
search:
  n_components: {times: [0.33, 0.5, 1, 1.5, 2]}
  lam: {times: [0.01, 0.1, 1, 10]}
  rho: [0.01, 0.1, 1.0]
