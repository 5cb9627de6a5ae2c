# The first value of a constant or event wins, so a file names what it changes and then includes
# its predecessor.
include:
  - {file: cores/zen5.yaml, match: {cpu: 'AuthenticAMD-26-[12467]?[0-9A-F]'}}
  - {file: cores/zen4.yaml, match: {cpu: 'AuthenticAMD-25-[167A][0-9A-F]'}}
  - {file: cores/zen3.yaml, match: {cpu: 'AuthenticAMD-25-[2345]?[0-9A-F]'}}
  - {file: cores/zen2.yaml, match: {cpu: 'AuthenticAMD-23-[3-9A][0-9A-F]'}}
  - file: metrics/fabric.yaml
    match: {cpu: [AuthenticAMD-23-31, AuthenticAMD-25-1, AuthenticAMD-25-8]}
