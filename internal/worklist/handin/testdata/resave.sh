#!/usr/bin/env bash
# Makes the files here again: the test's own exports, opened and saved by LibreOffice Calc (7.4 made these).
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
go test .. -run TestASuppliersSheetShowsOnlyTheOrder -args -sheets "$work"

office() { soffice --headless "-env:UserInstallation=file://$work/profile-${LC_ALL:-}" "$@" >/dev/null; }
# resave FROM TO SEPARATOR, where 44 is a comma and 59 a semicolon
resave() {
  local open=() filter=xlsx
  [[ $1 == *.csv ]] && open=(--infilter=CSV:44,34,76)
  [[ $2 == *.csv ]] && filter="csv:Text - txt - csv (StarCalc):$3,34,76"
  office "${open[@]}" --convert-to "$filter" --outdir "$work/out" "$work/$1"
  mv "$work/out/${1%.*}.${2##*.}" "$2"
}
resave sheet.xlsx sheet.xlsx
resave sheet.xlsx sheet-as.csv 44
LC_ALL=de_DE.UTF-8 resave sheet.xlsx sheet-german.csv 59
resave sheet.csv sheet-csv-as.xlsx
resave sheet.csv sheet-csv-as.csv 44
resave list.xlsx list.xlsx
resave list.csv list-csv-as.csv 44

# A buyer's edits, typed by a macro: the reference, the date, two quantities, a cleared row and a hidden one.
cat >"$work/profile-/user/basic/Standard/Module1.xba" <<MACRO
<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub Main
  book = StarDesktop.loadComponentFromURL("file://$work/sheet.xlsx", "_blank", 0, Array())
  sheet = book.Sheets(0)
  sheet.getCellRangeByName("B3").FormulaLocal = "4500012"
  sheet.getCellRangeByName("B5").FormulaLocal = "2026-11-02"
  sheet.getCellRangeByName("D8").FormulaLocal = "=D9/13+1"
  sheet.Rows(8).IsVisible = False
  sheet.getCellRangeByName("D10").String = ""
  sheet.getCellRangeByName("D11").FormulaLocal = "2.5"
  book.store()
  book.close(True)
End Sub
</script:module>
MACRO
office macro:///Standard.Module1.Main
mv "$work/sheet.xlsx" sheet-edited.xlsx
