# CMU PIE faces: 68 people in five poses, 32 x 32 pixels.
name: pie
preprocessing: [sumz, l2]
domains:
  C05:
    file: PIE05.mat
    blob_id: db61f06a3086eeaefeea42100111ead4f754235b
    urls:
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE05.mat
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/PIE/PIE05.mat
  C07:
    file: PIE07.mat
    blob_id: b2dc1f6d6f3278408186a86656d01f258fe4938c
    urls:
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE07.mat
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/PIE/PIE07.mat
  C09:
    file: PIE09.mat
    blob_id: 425b797344268cf32b79aefa527766234fa0faa9
    urls:
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE09.mat
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/PIE/PIE09.mat
  C27:
    file: PIE27.mat
    blob_id: 312acb96889511bd2496bf5ce561b94cea841e48
    urls:
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE27.mat
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/PIE/PIE27.mat
  C29:
    file: PIE29.mat
    blob_id: 117c99938c1abd82a2313b0d6b8e2da7d5ad57d2
    urls:
      - https://raw.githubusercontent.com/chamwen/JPDA/b056e5eca625fc480aa605242348809f9199d5f8/data/PIE29.mat
      - https://raw.githubusercontent.com/mc-lan/CKET/1771e0d498003ee65000bf11bdfaf3522f20c9b9/data/PIE/PIE29.mat
