#!/bin/sh
# Puts whyalike in this user's application menu and "Open with". The app stays in this folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/icons/hicolor/scalable/apps"
cp "$here/_internal/whyalike/resources/icons/whyalike.svg" "$share/icons/hicolor/scalable/apps/"
program=$(printf %s "$here/whyalike-gui" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
  grep -v '^Exec=' "$here/whyalike.desktop"
  printf 'Exec="%s" %%F\n' "$program"
} > "$share/applications/whyalike.desktop"
if command -v update-desktop-database > /dev/null; then
  update-desktop-database "$share/applications"
fi
echo "whyalike is in your application menu."
