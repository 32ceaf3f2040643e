#!/bin/sh
# Put the bundle that this script lies in on the user's path and in the desktop's menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/stereo-inspector
if [ -e "$link" ] && [ ! -L "$link" ]; then
    echo "$link is another installation. Remove it first." >&2
    exit 1
fi
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/256x256/apps"
ln -sf "$here/stereo-inspector" "$link"
cp "$here/stereo-inspector.png" "$data/icons/hicolor/256x256/apps/"
{
    grep -v '^Exec=' "$here/stereo-inspector.desktop"
    printf 'Exec="%s" %%F\n' "$link"
} > "$data/applications/stereo-inspector.desktop"
echo "Stereo Inspector is in the menu, and at $link."
