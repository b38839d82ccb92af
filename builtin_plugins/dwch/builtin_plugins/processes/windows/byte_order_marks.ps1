# PowerShell 5.1 has no UTF-8 without a byte order mark. So each cmdlet that writes text gets a proxy, which removes
# a mark that the file did not have before. `>` and `>>` call Out-File.

function Get-MarkedFiles($Parameters) {
    $found = @(
        $Parameters['Path'], $Parameters['FilePath'] | Where-Object { $_ } |
            ForEach-Object { Get-Item -Path $_ -Force -ErrorAction Ignore }
        $Parameters['LiteralPath'] | Where-Object { $_ } |
            ForEach-Object { Get-Item -LiteralPath $_ -Force -ErrorAction Ignore }
    )
    foreach ($file in $found | Where-Object { $_ -is [IO.FileInfo] -and $_.Length -ge 3 }) {
        $start = [byte[]]::new(3)
        try { $stream = [IO.File]::Open($file.FullName, 'Open', 'Read', 'ReadWrite') } catch { continue }
        try { $null = $stream.Read($start, 0, 3) } finally { $stream.Dispose() }
        if ("$start" -eq '239 187 191') { $file.FullName }
    }
}

function Remove-NewMarks($Parameters, $Marked) {
    # 5.1 needs the mark to read a script of its own as UTF-8.
    foreach ($path in Get-MarkedFiles $Parameters | Where-Object { $_ -notin $Marked -and $_ -notmatch '\.ps[md]?1$' }) {
        $bytes = [IO.File]::ReadAllBytes($path)
        $stream = [IO.File]::Open($path, 'Truncate', 'Write')
        try { $stream.Write($bytes, 3, $bytes.Length - 3) } finally { $stream.Dispose() }
    }
}

foreach ($dwchWriter in Get-Command Out-File, Set-Content, Add-Content, Export-Csv, Export-Clixml -CommandType Cmdlet) {
    $dwchProxy = [Management.Automation.ProxyCommand]::Create($dwchWriter).
        Replace('$steppablePipeline.Begin(', '$marked = Get-MarkedFiles $PSBoundParameters; $steppablePipeline.Begin(').
        Replace('$steppablePipeline.End()', '$steppablePipeline.End(); Remove-NewMarks $PSBoundParameters $marked')
    Set-Item "function:$($dwchWriter.Name)" ([scriptblock]::Create($dwchProxy))
}

# In 5.1, the cmdlet of this name can write only UTF-16.
function Tee-Object {
    param(
        [Parameter(Position = 0)] [Alias('Path')] [string] $FilePath, [string] $LiteralPath, [switch] $Append,
        [string] $Variable, [Parameter(ValueFromPipeline)] $InputObject
    )
    begin { $seen = [Collections.Generic.List[object]]::new() }
    process { if ($PSBoundParameters.Remove('InputObject')) { $seen.Add($InputObject); , $InputObject } }
    end { if ($Variable) { Set-Variable $Variable $($seen) -Scope 1 } else { $seen | Out-File @PSBoundParameters } }
}
