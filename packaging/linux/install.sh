#!/bin/sh
# Adds this folder's app to your menu, your path and your file types. It needs no root, and copies nothing.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$share/applications" "$share/mime/packages"
ln -sf "$here/deprisk" "$HOME/.local/bin/deprisk"

cat > "$share/applications/deprisk.desktop" <<END
[Desktop Entry]
Type=Application
Name=DepRisk Desktop
Exec="$here/DepRisk Desktop" %f
Icon=$here/_internal/app.png
Categories=Science;
MimeType=application/x-deprisk;
END
cat > "$share/mime/packages/deprisk.xml" <<END
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-deprisk"><comment>DepRisk project</comment><glob pattern="*.deprisk"/></mime-type>
</mime-info>
END
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
echo "DepRisk Desktop is in your menu. Keep this folder where it is."
