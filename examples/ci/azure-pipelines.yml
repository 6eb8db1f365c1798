trigger: none
# In Azure Repos this has no effect: add the pipeline to the branch's policy, under build validation.
pr:
  - main

pool:
  vmImage: ubuntu-latest

steps:
  - task: NodeTool@0
    inputs:
      versionSpec: 22.x
  - script: npm ci
  - script: npx inquest run inquest.suite.ts --baseline baseline.json --report junit --report markdown
    displayName: Gate
    env:
      OPENAI_API_KEY: $(OPENAI_API_KEY)
  - script: if [ -f inquest-report.md ]; then echo "##vso[task.uploadsummary]$PWD/inquest-report.md"; fi
    displayName: Show the report
    condition: succeededOrFailed()
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: inquest-report.xml
  - publish: .inquest
    displayName: Keep the evidence
    artifact: inquest
    condition: failed()
