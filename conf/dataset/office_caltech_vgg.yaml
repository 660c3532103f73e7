# Office+Caltech: VGG-FC6 features, which the files hold z-scored.
name: office_caltech_vgg
preprocessing: [l2]
domains:
  caltech:
    file: caltech_VGG-FC6.mat
    blob_id: 4f9bbcf656a299d016b6e9d92de9e0272d4ecbcd
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bvgg/caltech_VGG-FC6.mat
  amazon:
    file: amazon_VGG-FC6.mat
    blob_id: bcef18bc50c37060fa06e9a3c3d47a89478a7984
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bvgg/amazon_VGG-FC6.mat
  dslr:
    file: dslr_VGG-FC6.mat
    blob_id: 3b42bb61ad7963915d372adcf79cc479c3d1dd42
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bvgg/dslr_VGG-FC6.mat
  webcam:
    file: webcam_VGG-FC6.mat
    blob_id: 3ac244da82cd8d90b967d746bbbb2322420c7f0d
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bvgg/webcam_VGG-FC6.mat
