site_name: rankagg
site_description: Compare and combine rankings and ratings, with proofs.
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Jobs:
      - kemeny.md
      - comparing.md
      - fusion.md
      - elections.md
      - judging.md
      - tournaments.md
      - cp-nets.md
      - pictures.md
  - Choices:
      - data.md
      - g-functions.md
      - rules.md
  - Reference:
      - formats.md
      - limits.md
      - cli.md
      - api.md
  - Inside:
      - solver.md
      - architecture.md
      - benchmarks.md
markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/fence_examples.py]
            heading_level: 3
            show_root_heading: true
            show_source: false
            members_order: source
            docstring_options:
              warn_missing_types: false
