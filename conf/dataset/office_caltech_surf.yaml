# Office+Caltech: ten classes, histograms of 800 SURF words.
name: office_caltech_surf
preprocessing: [sumz, l2]
domains:
  caltech:
    file: Caltech10_SURF_L10.mat
    blob_id: c722e73ad53f8480bdf8bfe8447c4c91b82752fb
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/Caltech10_SURF_L10.mat
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/Office/caltech_SURF_L10.mat
  amazon:
    file: amazon_SURF_L10.mat
    blob_id: f7b9f80031fca5169388f05346ba7ac279280968
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/amazon_SURF_L10.mat
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/Office/amazon_SURF_L10.mat
  dslr:
    file: dslr_SURF_L10.mat
    blob_id: 944902f10891e355beed167f54d14c345453e38b
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/dslr_SURF_L10.mat
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/Office/dslr_SURF_L10.mat
  webcam:
    file: webcam_SURF_L10.mat
    blob_id: 81bb7794911595f6c452b9ae7749fb5c4fba57b4
    urls:
      - https://raw.githubusercontent.com/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data/webcam_SURF_L10.mat
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/Office/webcam_SURF_L10.mat
