# Runs a script, and stops it at its first failing command, as `sh -e` does.
#
# 'Stop' covers cmdlets only, and PowerShell 5.1 has no setting for programs. So PowerShell's own parser finds each
# command of the script, and a test of the exit code is put after it.
# This file must work in both 5.1 and 7, and stay ASCII: 5.1 reads it in the system's code page.

using namespace System.Management.Automation.Language

param([string] $ScriptFile)

function Test-Contains($Tree, [scriptblock] $Condition) {
    $null -ne $Tree -and $null -ne $Tree.Find($Condition, $true)
}

function Get-CommandStatements($Tree) {
    $Tree.FindAll({ $args[0] -is [PipelineBaseAst] }, $true) | Where-Object {
        $block = $_.Parent
        ($block -is [NamedBlockAst] -or $block -is [StatementBlockAst]) -and
        $block.Parent -isnot [ExpressionAst] -and  # in $( ) and @( ), a command is a value
        (Test-Contains $_ { $args[0] -is [CommandAst] })
    }
}

function Get-Conditions($Tree) {
    $Tree.FindAll({ $args[0] -is [PipelineBaseAst] }, $true) | Where-Object {
        $_.Parent -is [IfStatementAst] -or $_.Parent -is [LabeledStatementAst] -or $_.Parent -is [ReturnStatementAst]
    }
}

# Under 'Stop', 5.1 takes any line that a program writes to a redirected stderr for a failure.
function Test-RedirectsErrors($Tree) {
    Test-Contains $Tree { $args[0] -is [RedirectionAst] -and $args[0].FromStream -in 'Error', 'All' }
}

function Get-Insertions($Tree, [string] $Before, [string] $After) {
    if ($Before) { [pscustomobject] @{ At = $Tree.Extent.StartOffset; Text = $Before } }
    if ($After) { [pscustomobject] @{ At = $Tree.Extent.EndOffset; Text = $After } }
}

function Get-StatementGuards($Statement, $Cmdlets) {
    $siblings = $Statement.Parent.Statements
    $next = $siblings | Select-Object -Skip ($siblings.IndexOf($Statement) + 1) -First 1
    $before = $after = ''
    # A script that asks for the result deals with the failure itself.
    $handled = Test-Contains $next { $args[0].VariablePath.UserPath -match '^(\?|(global:)?LASTEXITCODE)$' }
    # After a cmdlet, the exit code is still that of an earlier program.
    $programs = Test-Contains $Statement { $args[0] -is [CommandAst] -and $args[0].GetCommandName() -notin $Cmdlets }
    if ($programs -and -not $handled) {
        $after = "`nif (-not `$? -and `$global:LASTEXITCODE) { exit `$global:LASTEXITCODE }`n"
    }
    if (Test-RedirectsErrors $Statement) {
        $before = "`$ErrorActionPreference = 'Continue'`n"
        # An assignment makes $? true, and Write-Error makes it false again.
        $after += "`n`$dwchSucceeded = `$?; `$ErrorActionPreference = 'Stop'"
        $after += "`nif (-not `$dwchSucceeded) { Write-Error failed -ErrorAction Ignore }`n"
    }
    Get-Insertions $Statement $before $after
}

function Get-ConditionGuards($Condition) {
    if (Test-Contains $Condition { $args[0].VariablePath.UserPath -eq '?' }) { return }
    if (Test-RedirectsErrors $Condition) {
        Get-Insertions $Condition "`$(`$ErrorActionPreference = 'Continue'; (" "); `$ErrorActionPreference = 'Stop')"
    }
}

function Add-Guards([string] $Text) {
    Import-Module Microsoft.PowerShell.Management
    $cmdlets = (Get-Command -CommandType Cmdlet -ListImported).Name
    if ($dwchPassing -ne 'Standard') { $Text = Add-QuoteGuards $Text $cmdlets }
    $tree = [scriptblock]::Create($Text).Ast
    $insertions = @(
        Get-CommandStatements $tree | ForEach-Object { Get-StatementGuards $_ $cmdlets }
        Get-Conditions $tree | ForEach-Object { Get-ConditionGuards $_ }
    )
    foreach ($each in $insertions | Sort-Object At -Descending) { $Text = $Text.Insert($each.At, $each.Text) }
    [scriptblock]::Create($Text)
}

$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
# In 5.1, > would write UTF-16, and Get-Content and Set-Content would lose what the system's code page lacks.
if ($PSVersionTable.PSVersion.Major -lt 6) { $PSDefaultParameterValues['*:Encoding'] = 'utf8' }
if ($PSDefaultParameterValues['*:Encoding']) { . "$PSScriptRoot/byte_order_marks.ps1" }
$dwchPassing = "$PSNativeCommandArgumentPassing"
. "$PSScriptRoot/lost_quotes.ps1"
$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
try {
    & (Add-Guards ([IO.File]::ReadAllText($ScriptFile)))
} catch {
    $isOurs = "$($_.InvocationInfo.ScriptName)".StartsWith($PSScriptRoot)
    if (-not $isOurs) { [Console]::Error.WriteLine($_.InvocationInfo.Line.Trim()) }
    [Console]::Error.WriteLine($_.Exception.GetBaseException().Message)
    exit 1
}
