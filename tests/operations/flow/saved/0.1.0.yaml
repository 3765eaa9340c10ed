# Parameters: PASSWORD
appId: com.example.notes
---
- launchApp:
    clearState: true
    permissions: {}
    arguments:
      "n": 3
- tapOn:
    id: "password"
- eraseText
- inputText: "${PASSWORD}"
- pressKey: "Enter"
- scrollUntilVisible:
    element: "Note 14"
    direction: "DOWN"
- tapOn: "Note 14"
- tapOn:
    id: "note_title"
- eraseText
- inputText: "\\${f()} \"it's\" (1+1)?"
- hideKeyboard
- tapOn:
    id: "save"
- longPressOn: "\\$\\{f\\(\\)\\} \"it's\" \\(1\\+1\\)\\?"
- tapOn: "Cancel"
- assertVisible: "\\$\\{f\\(\\)\\} \"it's\" \\(1\\+1\\)\\?"
