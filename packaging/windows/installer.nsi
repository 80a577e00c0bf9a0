; For one user, with no administrator rights. build.py defines VERSION, FOLDER, ICON and OUT.
!include MUI2.nsh
!define NAME "DepRisk Desktop"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\DepRisk"
!define COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\deprisk.cmd" ; that folder is on every user's path

Unicode true
ManifestDPIAware true
Name "${NAME}"
OutFile "${OUT}"
RequestExecutionLevel user
InstallDir "$LOCALAPPDATA\Programs\${NAME}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\${NAME}.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Section
  RMDir /r "$INSTDIR\_internal" ; an earlier version's
  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "$INSTDIR\${NAME}.exe"

  CreateDirectory "$LOCALAPPDATA\Microsoft\WindowsApps"
  FileOpen $0 "${COMMAND}" w
  FileWrite $0 '@"%LOCALAPPDATA%\Programs\${NAME}\deprisk.exe" %*$\r$\n'
  FileClose $0

  WriteRegStr HKCU "Software\Classes\.deprisk" "" "DepRisk.Project"
  WriteRegStr HKCU "Software\Classes\DepRisk.Project" "" "DepRisk project"
  WriteRegStr HKCU "Software\Classes\DepRisk.Project\DefaultIcon" "" "$INSTDIR\${NAME}.exe,0"
  WriteRegStr HKCU "Software\Classes\DepRisk.Project\shell\open\command" "" '"$INSTDIR\${NAME}.exe" "%1"'
  WriteRegStr HKCU "${ENTRY}" DisplayName "${NAME}"
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\${NAME}.exe"
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; file types have changed
SectionEnd

; Projects and models stay.
Section Uninstall
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\*.exe"
  Delete "$INSTDIR\THIRD-PARTY-LICENCES.txt"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\${NAME}.lnk"
  Delete "${COMMAND}"
  DeleteRegKey HKCU "Software\Classes\.deprisk"
  DeleteRegKey HKCU "Software\Classes\DepRisk.Project"
  DeleteRegKey HKCU "${ENTRY}"
SectionEnd
