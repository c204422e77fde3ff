# Usage: carry_on.sh VPLAN_OPT FILE OPTIONS
set -eu
"$1" "$2" --options="$3,print-after-all" --emit=plan -o final.vplan 2>steps
"$1" final.vplan --emit=asm | grep -v '^\s*[.#]' | sed 's/#.*//' >want
csplit -sz -f step- steps '/^vplan /' '{*}'
for step in step-*; do
  pass=$(sed -n '2s/.*, after //p' "$step")
  echo "after $pass"
  "$1" "$step" --start-after="$pass" --options="$3" --emit=asm |
    grep -v '^\s*[.#]' | sed 's/#.*//' | diff want -
done
