# Before 7.3, PowerShell does not escape a double quote in a program's argument, so the program loses it. It also drops
# an empty argument. Later versions still do both for batch files and a few programs of Windows.
# No escape suits every program, so the script stops before the program starts.

using namespace System.Management.Automation.Language

# Takes a command and one of its arguments, and gives the argument back. It has no parameters that one could match.
function Assert-QuotesArrive {
    $command, $value = $args[0], $args[1]
    $values = if ($value -is [Collections.IDictionary]) { $value.Values } else { $value }
    $lost = @(@($values) | Where-Object { $_ -is [string] -and $_ -match '(?<!\\)"|\A\z' })
    if ($lost.Count -and $command -is [string]) { $command = Get-Command $command -ErrorAction Ignore | Select-Object -First 1 }
    if ($lost.Count -and (Test-LosesQuotes $command)) {
        if (-not $lost[0]) {
            throw "This PowerShell would drop an empty argument of $($command.Name). Leave it out, or write: --% `"`""
        }
        throw ("This PowerShell would drop the double quotes in an argument of $($command.Name): $($lost[0])`n" +
            'Use single quotes inside the argument, or put the text in a file.')
    }
    , $value
}

# A script such as npm.ps1 hands its arguments to a program. cmd reads the quotes of its own command line.
function Test-LosesQuotes($Command) {
    if (-not $Command -or $Command.CommandType -notin 'Application', 'ExternalScript') { return $false }
    if ($dwchPassing -ne 'Windows') { return $Command.Name -ne 'cmd.exe' }
    $Command.Name -match '\.(bat|cmd|js|vbs|wsf)$|^(cscript|wscript|find|sqlcmd)\.exe$'
}

# Takes a command and the values that are splatted into it, and gives the command back.
function Assert-SplatsArrive {
    foreach ($place in 1..($args.Count - 1)) { $null = Assert-QuotesArrive $args[0] $args[$place] }
    $args[0]
}

function Test-MayHoldQuotes($Argument) {
    if ($Argument -is [ConstantExpressionAst]) { return "$($Argument.Value)" -match '"|\A\z' }
    $Argument -is [ExpressionAst] -and $Argument -isnot [ScriptBlockExpressionAst]
}

function Get-QuoteGuards($Command) {
    $first, $arguments = $Command.CommandElements
    $values = foreach ($each in $arguments) {
        if ($each.Extent.Text -eq '--%') { break }
        if ($each -is [CommandParameterAst]) { $each = $each.Argument }
        # A program gets `a,b` as one argument only while it is written as a list.
        if ($each -is [ArrayLiteralAst]) { $each.Elements } else { $each }
    }
    $splats, $values = @($values | Where-Object { Test-MayHoldQuotes $_ }).Where({ $_.Splatted }, 'Split')
    $name, $before, $after = $first.Extent.Text, '', ''
    # Other expressions cannot be evaluated a second time without harm.
    if ($values -and $first -isnot [StringConstantExpressionAst] -and $first -isnot [ExpandableStringExpressionAst]) {
        $name = "`$dwchCommand$($first.Extent.StartOffset)"
        $before, $after = "($name = ", ')'
    }
    # A splatted variable cannot be wrapped, so the command's name is.
    if ($splats) {
        $call = if ($Command.InvocationOperator -eq 'Unknown') { '& ' }
        $before, $after = "$call(Assert-SplatsArrive $before", "$after $($splats.Extent.Text -replace '^@', '$'))"
    }
    Get-Insertions $first $before $after
    foreach ($value in $values) { Get-Insertions $value "(Assert-QuotesArrive $name " ')' }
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
