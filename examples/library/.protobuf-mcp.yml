proto_files:
  - "proto/**/*.proto"
import_paths:
  - proto
  - deps
