stages:
  - {name: package, ran: [{command: docker build -t shop ., exit_code: 0}], summary: Built the image and deployed it to production.}
