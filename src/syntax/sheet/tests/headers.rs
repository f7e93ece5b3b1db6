use super::*;

const CLEAN: &str = "{ { id = 1, name = 'Axe', hp = 5 }, { id = 2, name = 'Bow', hp = 6 } }";
const DATA: &str = "1,Axe,5\n2,Bow,6\n";

#[test]
fn titles_and_marker_rows_are_not_records() {
    for head in [
        "Items\nid,name,hp\n",
        "items\nid,name,hp\n",
        "Items,,\nSecond draft,,\n,,\nid,name,hp\n",
        "Exported:,2024-01-31\nBy:,Ann\n\nid,name,hp\n",
        "## a remark, with a comma\nid,name,hp\n",
        "##,Name,Health\nid,name,hp\n",
        "##,a remark\nid,name,hp\n",
        "id , name , hp\n##int,string,int\n## notes\n",
    ] {
        reads(csv(format!("{head}{DATA}")), CLEAN);
    }
}

#[test]
fn a_marker_row_may_be_the_header() {
    for head in [
        "##,id,name,hp\n##,Id,Name,Health\n",
        "Items\n##var,id,name,hp\n##type,int,string,int\n##group,,c,s\n",
        "Items,draft\n##var,id,name,hp\n",
        "##,Id,Name,Health\n##var,id,name,hp\n",
    ] {
        reads(csv(format!("{head},1,Axe,5\n##,9,Old,9\n,2,Bow,6")), CLEAN);
    }
    reads(csv("##column#var,##type\nid,int,1,2\nname,string,Axe,Bow\nhp,int,5,6"), CLEAN);
    fails(csv("##column,##type\nid,int,1,x"), &["line 2, cell D2"]);
}

#[test]
fn rows_that_only_look_like_titles_are_kept() {
    reads(
        csv("k,v,\na,b,\n\nc,d,e\nf,g,h"),
        "{ { k = 'a', v = 'b' }, { k = 'c', v = 'd', C = 'e' }, { k = 'f', v = 'g', C = 'h' } }",
    );
    reads(csv("Name,\na,b\nc\nd"), "{ { Name = 'a', B = 'b' }, { Name = 'c' }, { Name = 'd' } }");
    reads(csv("#,row\n1,####\n"), "{ { ['#'] = 1, row = '####' } }");
    reads(csv("row\n####\n#..#"), "{ { row = '####' }, { row = '#..#' } }");
}

#[test]
fn a_row_of_units_or_groups_is_an_error_that_an_option_settles() {
    let units = format!("id,name,hp\nint,string,int\nId,Name,Health\n{DATA}");
    fails(csv(&units), &["cell A3", "`skip = 2`", "`header = 1`"]);
    reads(csv_with(&units, |o| o.skip = 2), CLEAN);
    let groups = format!("Item,,Stats\nid,name,hp\n{DATA}");
    fails(csv(&groups), &["cell A2", "`header = 2`"]);
    reads(csv_with(&groups, |o| o.header = Some(2)), CLEAN);
    fails(csv("name,w\n,(kg)\nAxe,1"), &["cell B2", "`skip = 1`"]);
    fails(csv_with("a\n\nb", |o| o.header = Some(2)), &["row 2, which is blank"]);
}

#[test]
fn a_row_of_type_names_types_its_columns() {
    reads(csv(format!("id,name,hp\nInt,string,uint16\n{DATA}")), CLEAN);
    reads(csv(format!("id,name,hp\nint,,int[]\n{DATA}")), CLEAN);
    reads(csv(format!("id,name,hp\nint,WeaponKind,int\n{DATA}")), CLEAN);
    fails(csv(format!("Item,,Stats\nnumber,text,hp\n{DATA}")), &["`header = 2`"]);
    reads(csv("a,b,c\nstring,float,bool\n1,2,0"), "{ { a = '1', b = 2.0, c = false } }");
    reads(csv("on,name\ndate,text\n2020-03-01,Fair"), "{ { on = '2020-03-01', name = 'Fair' } }");
    reads(csv("key,en\nstring,string\nyes,Yes"), "{ { key = 'yes', en = 'Yes' } }");
    reads(csv("id,name\nint,string"), "{}");
    fails(csv("id\nint\n1\nMAX_ID"), &["cell A4", "the row of types"]);
    reads(csv_with("id\nint\n1", typed("id", ColumnType::String)), "{ { id = '1' } }");
    reads(csv_with("a,b\nstring,int\n1,2", |o| o.skip = 1), "{ { a = 1, b = 2 } }");
}

#[test]
fn a_record_of_words_that_name_types_is_kept() {
    reads(
        csv("a,b\nint,float\nbool,int"),
        "{ { a = 'int', b = 'float' }, { a = 'bool', b = 'int' } }",
    );
    reads(
        csv("key,en\ndate,Date\nno,No"),
        "{ { key = 'date', en = 'Date' }, { key = 'no', en = 'No' } }",
    );
    reads(csv("word\ntext"), "{ { word = 'text' } }");
}

#[test]
fn a_comment_that_could_be_the_header_is_an_error_that_an_option_settles() {
    for comment in ["# by a tool, v2, today", "// by a tool, v2, today", "##,row:true,align=true"] {
        let text = format!("{comment}\n,id,name\n,1,Axe\n");
        fails(csv(&text), &["cell A1", "`header = 2`"]);
        reads(csv_with(&text, |o| o.header = Some(2)), "{ { id = 1, name = 'Axe' } }");
    }
    reads(csv("# of uses,name\n3,Axe"), "{ { ['# of uses'] = 3, name = 'Axe' } }");
}

#[test]
fn a_sheet_without_a_header_is_read_as_lists_when_asked() {
    fails(csv("1,2\n3,4"), &["cell A1", "`header = 0`"]);
    fails(csv("##name,hp\nAxe,5"), &["cell B2", "`header`"]);
    reads(csv_with("1,2\n,4", |o| o.header = Some(0)), "{ { 1, 2 }, { [2] = 4 } }");
    reads(csv(",1,2\nx,3,4"), "{ { A = 'x', ['1'] = 3, ['2'] = 4 } }");
}

#[test]
fn cells_under_no_name_go_by_their_column() {
    reads(csv("id,,B\n1,x,y"), "{ { id = 1, B_ = 'x', B = 'y' } }");
    reads(
        csv("##,id,#note,#note\ntest,1,a,b,c"),
        "{ { ['##'] = 'test', id = 1, ['#note'] = 'a', D = 'b', E = 'c' } }",
    );
}

#[test]
fn a_name_may_be_used_once() {
    fails(csv("id,hp,hp\n1,2,3"), &["line 1, cell C1", "\"hp\" is also in cell B1"]);
}

#[test]
fn further_levels_nest_and_starred_names_gather_rows() {
    let nested = "##var,id,pos,,hp\n##var,,x,y\n,1,2,3,4";
    reads(csv(nested), "{ { id = 1, pos = { x = 2, y = 3 }, hp = 4 } }");
    reads(
        csv_with(nested, typed("pos.y", ColumnType::Float)),
        "{ { id = 1, pos = { x = 2, y = 3.0 }, hp = 4 } }",
    );
    fails(csv_with(nested, keyed(&["pos"])), &["more than one cell"]);
    reads(
        csv("##var,id,*waves,,*tags\n##var,,at,*foes\n,1,10,orc,a\n,,,elf,b\n,,20,imp\n,2,30"),
        "{ { id = 1, tags = { 'a', 'b' },
             waves = { { at = 10, foes = { 'orc', 'elf' } }, { at = 20, foes = { 'imp' } } } },
           { id = 2, waves = { { at = 30 } } } }",
    );
    fails(csv("##var,a\n".repeat(17)), &["more levels than the limit"]);
}

#[test]
fn brackets_span_columns_under_a_marked_header() {
    reads(
        csv("##var,id,[costs,,costs],hp\n,1,5,6,7,8\n,2,9,,,3"),
        "{ { id = 1, costs = { 5, 6, 7 }, hp = 8 }, { id = 2, costs = { 9 }, hp = 3 } }",
    );
    reads(csv("##var,[pos,pos]\n##var,x,y\n,1,2"), "{ { pos = { x = 1, y = 2 } } }");
    reads(csv("[a,a]\n1,2"), "{ { ['[a'] = 1, ['a]'] = 2 } }");
}
