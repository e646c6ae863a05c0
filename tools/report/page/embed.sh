#!/bin/sh
# embed.sh FILE...: prints the C source of the report's page, which is these files in this order.
# A page can't load modules from itself, so $ESBUILD bundles a script with all that it imports.
set -eu

page() {
    for file; do
        case $file in
        *.css) printf '<style>\n%s\n</style>\n' "$(cat "$file")" ;;
        *.js)
            script=$("$ESBUILD" --bundle --format=esm --charset=utf8 --log-level=warning "$file")
            printf '<script type="module">\n%s\n</script>\n' "$script"
            ;;
        *) cat "$file" ;;
        esac
    done
}

text=$(page "$@")
echo '#include "tools/report/report_page.h"'
echo 'const unsigned char report_page_start[] = {'
printf '%s\n' "$text" | od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
