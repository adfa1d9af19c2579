edit:
  mode: "replace"
bash:
  autoBackground:
    enabled: false
compaction:
  supersedeReads: false
