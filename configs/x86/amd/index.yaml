# The first value of a constant or event wins, so a file names what it changes and then includes
# its predecessor. The ranges of models are those of Linux.
include:
  - {file: cores/zen6.yaml, match: {cpu: 'AuthenticAMD-26-([589ACE][0-9A-F]|D[89A-F])'}}
  - {file: cores/zen5.yaml, match: {cpu: 'AuthenticAMD-26-([12467]?[0-9A-F]|D[0-7])'}}
  - {file: cores/zen4.yaml, match: {cpu: 'AuthenticAMD-25-[16-9A][0-9A-F]'}}
  - {file: cores/zen3.yaml, match: {cpu: 'AuthenticAMD-25-[2345]?[0-9A-F]'}}
  - {file: cores/zen2.yaml, match: {cpu: 'AuthenticAMD-23-[3-9A][0-9A-F]'}}
  - {file: cores/zen1.yaml, match: {cpu: 'AuthenticAMD-23-[12]?[0-9A-F]'}}
  - {file: cores/advertised.yaml, otherwise: true}
  - file: metrics/fabric.yaml
    match: {cpu: [AuthenticAMD-23-31, AuthenticAMD-25-1, AuthenticAMD-25-8]}
