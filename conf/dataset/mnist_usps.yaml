# Subsets of the MNIST and USPS digits, 16 x 16 pixels.
name: mnist_usps
preprocessing: [l2]
features: X_src
label: Y_src
domains:
  mnist:
    file: MNIST_vs_USPS.mat
    blob_id: 794a1d3e48c42d68b183e91e624a86f7e90dbfa9
    urls:
      - https://raw.githubusercontent.com/caokangx/MK-MMCD-MEDA/61bc949ec59a3b030476a04bb1dd647a1990eeca/data/MNIST_vs_USPS.mat
      - https://raw.githubusercontent.com/jtahmores/JDSC/59f49e79acecd77b0ba5755ecec8c53096139be4/data1/digit/MNIST_vs_USPS.mat
  usps:
    file: USPS_vs_MNIST.mat
    blob_id: 8720d6e158dc1c0cfece1681c92553618d829541
    urls:
      - https://raw.githubusercontent.com/caokangx/MK-MMCD-MEDA/61bc949ec59a3b030476a04bb1dd647a1990eeca/data/USPS_vs_MNIST.mat
      - https://raw.githubusercontent.com/jtahmores/JDSC/59f49e79acecd77b0ba5755ecec8c53096139be4/data1/digit/USPS_vs_MNIST.mat
