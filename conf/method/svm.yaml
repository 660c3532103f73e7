name: svm
datasets:
  pie: {C: 100.0}
  coil20: {C: 100.0}
  mnist_usps: {C: 10.0}
  digits: {C: 10.0}
paper:
  office_caltech_surf: {preprocessing: [sumz], kernel: rbf, C: 10.0}
  office_caltech_vgg: {preprocessing: [], source_per_class: {amazon: 20, default: 8}}
search:
  C: [0.1, 1.0, 10.0, 100.0]
  kernel: [linear, rbf]
  gamma: [0.5, 2.0]
