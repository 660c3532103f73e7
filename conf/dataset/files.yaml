# Your own data: a folder with one file a domain. See docs/data.md for the other keys.
name: files
path: null
