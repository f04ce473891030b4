# Bash completion, called as bash calls it.

load ../support/common

# offers LINE: what Tab at the end of the line offers, on one line.
offers() {
    COMP_LINE=$1 bash -c '
        . "$ROOT/share/completion.bash"
        COMP_POINT=${#COMP_LINE}
        read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
        [[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _shoal shoal "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"'
}

@test "commands, workloads and options" {
    assert_equal "$(offers 'shoal s')" 'snakes status submit'
    assert_equal "$(offers 'shoal --v')" --version
    assert_equal "$(offers 'shoal submit --dr')" --dry-run
    assert_equal "$(offers 'shoal list oc')" ocean
    assert_equal "$(offers 'shoal init qui')" quick
}

@test "keys, but no variants or metrics" {
    assert_equal "$(offers 'shoal ocean shark_')" 'shark_breeding_age= shark_lifespan='
    assert_equal "$(offers 'shoal ocean open')" ''
    assert_equal "$(offers 'shoal run x.ini stop_ab')" stop_above=
    assert_equal "$(offers 'shoal submit slurm.part')" slurm.partition=
    assert_equal "$(offers 'shoal run workload=queue shark')" ''
}

@test "values, also in a list" {
    assert_equal "$(offers 'shoal ocean stencil=')" 'bits bytes plain'
    assert_equal "$(offers 'shoal run workload=q')" queue
    assert_equal "$(offers 'shoal run workload=ocean variant=serial,op')" serial,openmp
    assert_equal "$(offers 'shoal ocean size=')" ''
}

@test "a key does not hide a sweep file, and other files are left to bash" {
    touch sizes.ini sizes.txt
    assert_equal "$(offers 'shoal ocean siz')" 'size= sizes.ini'
    assert_equal "$(offers 'shoal report s')" ''
    assert_equal "$(offers 'shoal run -o s')" ''
}
