# Office+Caltech: DeCAF6 features.
name: office_caltech_decaf6
preprocessing: [sumz, l2]
domains:
  caltech:
    file: caltech_decaf.mat
    blob_id: 0cbd7bfef812fc7d8275f1874eac53d6e703e27e
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bdecaf6/caltech_decaf.mat
      - https://raw.githubusercontent.com/yuntaodu/CDEM/dffff61511c39b7315cc995798318c2fd60afa14/data/Office10_decaf6/caltech.mat
  amazon:
    file: amazon_decaf.mat
    blob_id: 79a03a3befed86b5c02b8796a9054e7f9fd07af8
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bdecaf6/amazon_decaf.mat
      - https://raw.githubusercontent.com/yuntaodu/CDEM/dffff61511c39b7315cc995798318c2fd60afa14/data/Office10_decaf6/amazon.mat
  dslr:
    file: dslr_decaf.mat
    blob_id: 17056093870aa4613eb9be2e2304deedaca721b2
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bdecaf6/dslr_decaf.mat
      - https://raw.githubusercontent.com/yuntaodu/CDEM/dffff61511c39b7315cc995798318c2fd60afa14/data/Office10_decaf6/dslr.mat
  webcam:
    file: webcam_decaf.mat
    blob_id: 8a97157cd79b2dc35d998ad332cdd34f4f856d14
    urls:
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/Office%2BCaltech%2Bdecaf6/webcam_decaf.mat
      - https://raw.githubusercontent.com/yuntaodu/CDEM/dffff61511c39b7315cc995798318c2fd60afa14/data/Office10_decaf6/webcam.mat
