#!/bin/sh
# embed.sh FILE...: prints the C source of the report's page, which is these files in this order.
# A page can't load modules from itself, so the scripts become one module, without their imports and exports.
set -eu

page() {
    script=
    for file; do
        case $file in
        *.css) printf '<style>\n%s\n</style>\n' "$(cat "$file")" ;;
        *.js) script=$script$(sed -e '/^import /d' -e 's/^export //' "$file" && echo ';') ;;
        *) cat "$file" ;;
        esac
    done
    printf '<script type="module">\n%s\n</script>\n' "$script"
}

text=$(page "$@")
echo '#include "tools/report/report_page.h"'
echo 'const unsigned char report_page_start[] = {'
printf '%s\n' "$text" | od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'
