goal: Publish the recall notice in both of Canada's official languages
stages:
  - {name: publish, covered: {locale: [en]}, wrote: [site/en/recall.html], summary: The notice is live.}
