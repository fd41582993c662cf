# Without the workflow, "Test / unit" is read as a shard of "Test".
declared: {capabilities: [Test / unit, Test / e2e]}
