# Before 7.3, PowerShell does not escape a double quote in a program's argument, so the program loses it.
# No escape suits every program, so the script stops before the program starts.

using namespace System.Management.Automation.Language

# Takes a command and one of its arguments, and gives the argument back. It has no parameters that one could match.
function Assert-QuotesArrive {
    $command, $value = $args[0], $args[1]
    $lost = @($value) | Where-Object { $_ -is [string] -and $_ -match '(?<!\\)"' } | Select-Object -First 1
    if ($lost -and $command -is [string]) { $command = @(Get-Command $command -ErrorAction Ignore)[0] }
    # cmd reads the quotes of its own command line.
    if ($lost -and $command.CommandType -eq 'Application' -and $command.Name -ne 'cmd.exe') {
        throw ("This PowerShell would drop the double quotes in an argument of $($command.Name): $lost`n" +
            'Use single quotes inside the argument, or put the text in a file.')
    }
    , $value
}

function Test-MayHoldQuotes($Argument) {
    if ($Argument -is [ConstantExpressionAst]) { return "$($Argument.Value)".Contains('"') }
    $Argument -is [ExpressionAst] -and $Argument -isnot [ScriptBlockExpressionAst] -and -not $Argument.Splatted
}

function Get-QuoteGuards($Command) {
    $first, $arguments = $Command.CommandElements
    # Other expressions cannot be evaluated a second time without harm.
    if ($first -isnot [StringConstantExpressionAst] -and $first -isnot [ExpandableStringExpressionAst] -and
        $first -isnot [VariableExpressionAst]) { return }
    foreach ($each in $arguments) {
        if ($each.Extent.Text -eq '--%') { return }
        $values = $each
        if ($each -is [CommandParameterAst]) { $values = $each.Argument }
        # A program gets `a,b` as one argument only while it is written as a list.
        if ($values -is [ArrayLiteralAst]) { $values = $values.Elements }
        foreach ($value in $values | Where-Object { Test-MayHoldQuotes $_ }) {
            Get-Insertions $value "(Assert-QuotesArrive $($first.Extent.Text) " ')'
        }
    }
}

function Add-QuoteGuards([string] $Text, $Cmdlets) {
    $commands = [scriptblock]::Create($Text).Ast.FindAll({ $args[0] -is [CommandAst] }, $true)
    $insertions = foreach ($each in $commands) {
        # Inside a string, a place in the tree may not be the place in the text.
        $isPlaced = $Text.Substring($each.Extent.StartOffset).StartsWith($each.Extent.Text, 'Ordinal')
        if ($isPlaced -and $each.GetCommandName() -notin $Cmdlets) { Get-QuoteGuards $each }
    }
    foreach ($each in $insertions | Sort-Object At -Descending) { $Text = $Text.Insert($each.At, $each.Text) }
    $Text
}
