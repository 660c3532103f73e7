# COIL-20 objects from two sets of angles, 32 x 32 pixels.
name: coil20
preprocessing: [l2]
features: X_src
label: Y_src
domains:
  coil1:
    file: COIL_1.mat
    blob_id: 2379574648e82f8d199b06d08d5f5e525af1a64c
    urls:
      - https://raw.githubusercontent.com/caokangx/MK-MMCD-MEDA/61bc949ec59a3b030476a04bb1dd647a1990eeca/data/COL20/COIL_1.mat
      - https://raw.githubusercontent.com/jtahmores/JDSC/59f49e79acecd77b0ba5755ecec8c53096139be4/data1/coil/COIL1_vs_COIL2.mat
  coil2:
    file: COIL_2.mat
    blob_id: 7a3281ce70f4bf5a6220807ded367053ce9c8e37
    urls:
      - https://raw.githubusercontent.com/caokangx/MK-MMCD-MEDA/61bc949ec59a3b030476a04bb1dd647a1990eeca/data/COL20/COIL_2.mat
      - https://raw.githubusercontent.com/jtahmores/LSA/4698659aa7cd5efbf8c9355f174f05cb87c73b2b/datasets/COIL20/COIL_2.mat
