use std::path::Path;

use headland_formats::{Resolver, Result, urdf, xacro};

use crate::{Folder, assert_refused};

fn expand_with(body: &str, path: &Path, resolver: &Resolver) -> Result<String> {
    let xml = xacro::expand(&format!("<r>{body}</r>"), path, resolver, &mut Vec::new())?;
    Ok(xml.lines().map(str::trim).collect::<String>().replace("<r>", "").replace("</r>", ""))
}

pub(crate) fn expand(body: &str) -> Result<String> {
    expand_with(body, Path::new("r.xacro"), &Resolver::default())
}

/// The reference implementation itself is compared with in the end-to-end tests.
#[test]
fn expressions_have_pythons_values_and_print_as_python_does() {
    for (source, expected) in [
        (
            "7 / 2, 7 // 2, -7 // 2, -7 % 3, 7.5 % -2, 2 ** -1, -2 ** 2, 2 ** 3 ** 2",
            "(3.5, 3, -4, 2, -0.5, 0.5, -4, 512)",
        ),
        (
            "[1e-5, 0.0001, 1e16, 4 / 2, -0.0, 0.1 + 0.2]",
            "[1e-05, 0.0001, 1e+16, 2.0, -0.0, 0.30000000000000004]",
        ),
        (
            "round(2.5), round(2.675, 2), int('3') + float('1e1'), floor(-0.5)",
            "(2, 2.67, 13.0, -1)",
        ),
        ("3 > 2 > 2, not 1 == 2, '' or 0 or 'z', 1 if [] else None", "(False, True, 'z', None)"),
        ("'%s_%02d_%.2f' % (u'a', 3, pi)", "a_03_3.14"),
        ("'-'.join(w.upper() for w in 'a b c'.split() if w not in ['b'])[::-1]", "C-A"),
        ("dict(a=1, b=[2]).get('b')[-1] + sum(map(float, xacro.tokenize('1, 2;3')))", "8.0"),
    ] {
        assert_eq!(expand(&format!("${{{source}}}")).unwrap(), expected);
    }
}

#[test]
fn properties_are_lazy_typed_and_scoped() {
    let body = r#"<xacro:property name="late" value="${early * 2}"/><xacro:property name="early" value="1.5"/>
        <xacro:property name="early" default="9"/><xacro:property name="text" value="'01'"/>
        <xacro:macro name="m" params="early:=^ own:=${1 + 1} words:='a b'">
          <xacro:property name="out" value="${early + own}" scope="parent"/><in>${words}</in>
        </xacro:macro><xacro:m/><a>${late} ${text} ${out} $${kept} 5$</a>"#;
    assert_eq!(expand(body).unwrap(), "<in>a b</in><a>3.0 1 3.5 ${kept} 5$</a>");
}

#[test]
fn blocks_dynamic_names_and_loops_expand() {
    let body = r#"<xacro:macro name="each" params="items *one **many"><xacro:if value="${items}">
          <xacro:element xacro:name="${items.pop(0)}"><xacro:attribute name="left" value="${len(items)}"/>
          <xacro:insert_block name="many"/></xacro:element>
          <xacro:call macro="each" items="${items}"><x/><y><xacro:insert_block name="one"/></y></xacro:call>
        </xacro:if></xacro:macro><xacro:each items="${['a', 'b']}"><p/><q><s/></q></xacro:each>"#;
    assert_eq!(expand(body).unwrap(), r#"<a left="1"><s/></a><b left="0"><p/></b>"#);
}

#[test]
fn includes_find_packages_namespaces_patterns_yaml_and_arguments() {
    let folder = Folder::new();
    folder.write("src/parts/a.xacro", "<r><xacro:property name='k' value='3'/><xacro:macro name='m'><m>${k}</m></xacro:macro></r>");
    folder.write("b1.xml", "<r><one/></r>");
    folder.write("b2.xml", "<r><two/></r>");
    folder.write(
        "c.yaml",
        "base: &b {turn: !degrees 90*2, lit: on}\nown: {<<: *b, sizes: [1, 2e-3, 0x1f, -010, 1_000]}",
    );
    let resolver = Resolver::new(vec![folder.path("src")])
        .with_arguments([("side".into(), "left".into())].into());
    let body = r#"<xacro:arg name="side" default="right"/><xacro:include filename="$(find parts)/a.xacro" ns="n"/>
        <xacro:n.m/><xacro:include filename="b?.x*"/><xacro:include filename="b[2-9].xml"/><xacro:include filename="none" optional="true"/>
        <xacro:property name="c" value="${xacro.load_yaml('c.yaml').own}"/>
        <a>$(arg side) ${n.k} ${c.turn == pi and c['lit']} ${c.sizes} $(optenv HEADLAND_UNSET x y)</a>"#;
    let expanded = expand_with(body, &folder.path("r.xacro"), &resolver).unwrap();
    assert_eq!(
        expanded,
        "<m>3</m><one/><two/><two/><a>left 3 True [1, 0.002, 31, -8, 1000] x y</a>"
    );
}

#[test]
fn an_error_inside_an_included_macro_names_that_file_and_line() {
    let folder = Folder::new();
    folder.write("part.xacro", "<r>\n<xacro:macro name='m' params='kg'>\n<link name='a'><inertial>\n<mass value='${kg}'/></inertial></link></xacro:macro></r>");
    let path = folder.write(
        "r.xacro",
        "<robot><xacro:include filename='part.xacro'/><xacro:m kg='-1'/></robot>",
    );
    assert_refused(
        urdf::read(&path, &Resolver::default(), &mut Vec::new()),
        "part.xacro:4: link `a`: mass",
    );
}

#[test]
fn mistakes_are_named_and_code_is_never_run() {
    for (body, expected) in [
        ("${radius}", "r.xacro:1: in `${radius}`: `radius` is not defined"),
        ("${1 / 0}", "division by zero"),
        ("${sqrt(-1)}", "no finite value"),
        ("$(arg mode)", "`mode` has no default"),
        ("<xacro:wheel/>", "macro `wheel`: it is not defined"),
        ("<xacro:macro name='m' params='a'/><xacro:m/>", "the parameter `a` is missing"),
        ("<xacro:macro name='m'/><xacro:m b='1'/>", "no parameter `b`"),
        ("<xacro:if value='maybe'/>", "`maybe` is not true or false"),
        ("<xacro:include filename='$(find absent)/a'/>", "`absent` was not found"),
        ("${__import__('os')}", "cannot be used here"),
        ("${''.__class__}", "cannot be used here"),
        ("${open('r.xacro')}", "`open` is not defined"),
    ] {
        assert_refused(expand(body), expected);
    }
}

#[test]
fn runaways_stop_at_a_stated_limit() {
    let halves = "<xacro:if value='${n}'><xacro:m n='${n-1}'/><xacro:m n='${n-1}'/></xacro:if>";
    let call =
        |body| format!("<xacro:macro name='m' params='n'>{body}</xacro:macro><xacro:m n='60'/>");
    for (body, expected) in [
        (call("<xacro:m n='1'/>"), "deeper than the limit of 2000"),
        (call(halves), "a macro runs away"),
        (call("<xacro:m n='x${n}${n}'/>"), "a macro runs away"),
        (call("<xacro:m n='${[n, n]}'/>"), "a macro runs away"),
        ("<xacro:property name='a' value='${a}'/>${a}".into(), "`a` is defined by itself"),
        ("${'x' * 10 ** 12}".into(), "longer than the limit"),
        ("${python.range(10 ** 12)}".into(), "longer than the limit"),
        ("${9 ** 9 ** 9}".into(), "not a finite real number"),
        (format!("${{{}}}", "(".repeat(5000)), "deeper than the limit of 100"),
        (format!("${{1{}}}", "+1".repeat(4000)), "deeper than the limit of 2000"),
    ] {
        assert_refused(expand(&body), expected);
    }
    let folder = Folder::new();
    let run = |body| expand_with(body, &folder.path("r.xacro"), &Resolver::default());
    folder.write("a.xacro", "<r><xacro:include filename='a.xacro'/></r>");
    assert_refused(run("<xacro:include filename='a.xacro'/>"), "includes itself in a loop");
    let levels = (1..40).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    folder.write("a.yaml", format!("k0: &a0 x\n{}", levels.collect::<String>()));
    assert_refused(run("${xacro.load_yaml('a.yaml')}"), "over the limit of 10 MB");
}
