self-hosted-runner:
  labels:
    - xcode-27 # one of GitHub's own, but newer than actionlint's list
