package mcpserver_test

import (
	"strings"
	"testing"
)

// Each scenario is calls of the graph tools. After a call's "=>" come pairs of a path into its reply and what is there.
var scenarios = map[string]string{
	"sequential": `
think {"content":"Split the service?","type":"question","confidence":0.9}
think {"content":"Deploys queue up","type":"analysis","confidence":0.7}
think {"content":"Nobody runs clusters","type":"evidence","confidence":0.8} => added.0.parent=thought_2 added.0.score=0.78
evaluate {} => graph.overall_confidence=0.79
metacog {"action":"auto_update"} => strategy=sequential progress=normal
graph {"action":"path","nodeId":"thought_3"} => path.#.id=["thought_1","thought_2","thought_3"]
reset {"problem":"another"}
graph {"action":"stats"} => stats.thoughts=0`,

	"dialectic": `
think {"strategy":"dialectic","dialectic":{"thesis":"a","antithesis":"b","synthesis":"c"},"confidence":0.75} => added.#.confidence=[0.75,0.65,0.85] added.#.type=["hypothesis","critique","synthesis"]
evaluate {"nodeId":"thought_1"} => strength=0.75 attack=0
graph {"action":"node","nodeId":"thought_3"} => edges.#.type=["synthesizes","synthesizes"]
prune {"action":"prune_node","nodeId":"thought_3","reason":"no"} => count=1
evaluate {"nodeId":"thought_1"} => strength=0.2625 critiques.0.kind=unanswered_objection
think {"content":"next"} => added.0.parent=thought_2
graph {"action":"stats"} => stats.thoughts=4 stats.pruned=1`,

	"parallel": `
think {"content":"root"}
think {"parallel":[{"content":"a","type":"evidence","confidence":0.8},{"content":"b","confidence":0.6},{"content":"c","confidence":0.4}]} => progress=normal strategy=parallel added.#.parent=["thought_1","thought_1","thought_1"]
graph {"action":"branches"} => branches.#=4
graph {"action":"leaves"} => leaves.#=3
graph {"action":"best_path"} => path.#.id=["thought_1","thought_2"]
graph {"action":"path","nodeId":"thought_2","targetId":"thought_4"} => path.#.id=["thought_2","thought_1","thought_4"]
graph {"action":"visualize"} => tree.#=4
think {"content":"against","parentId":"thought_1","confidence":0.1,"edgeTo":{"targetId":"thought_1","type":"challenges"}}
prune {"action":"optimize_path"} => cuts.#.thought=["thought_3","thought_4"]`,

	"analogical": `
think {"analogical":{"sourceDomain":"a","mapping":"b","projectedConclusion":"c"},"confidence":0.6} => added.#.confidence=[0.8,0.7,0.6] added.#.type=["observation","analysis","hypothesis"]
graph {"action":"node","nodeId":"thought_3"} => edges.1={"from":"thought_3","to":"thought_1","type":"abstracts"}`,

	"abductive": `
think {"strategy":"abductive","abductive":{"observation":"wet","explanations":[{"content":"rain","plausibility":0.8},{"content":"hose","plausibility":0.6}],"bestExplanation":"Hose."},"confidence":0.8} => added.#.confidence=[0.9,0.8,0.6,0.8] added.3.parent=thought_3
think {"abductive":{"observation":"dry","explanations":[{"content":"wind","plausibility":0.2},{"content":"sun","plausibility":0.7}]}} => added.3.content=sun
prune {"action":"analyze"} => cuts.#.thought=["thought_6"]
think {"abductive":{"observation":"wet","explanations":[{"content":"Rain"},{"content":"A blocked drain"}],"bestExplanation":"It was a blocked drain"}} => added.3.parent=thought_11
think {"abductive":{"observation":"wet","explanations":[{"content":"rain"},{"content":"The drain is blocked by leaves"}],"bestExplanation":"drain is blocked"}} => added.3.parent=thought_15`,

	// The e-democracy example of Rago et al., 2016: A1 A2 P1 P2 P3 C1 C2 C3 C4.
	"DF-QuAD": `
think {"content":"A1","confidence":0.5}
think {"content":"A2","confidence":0.5}
think {"content":"P1","confidence":0.7,"edgeTo":{"targetId":"thought_1","type":"supports"}}
think {"content":"P2","confidence":0.5,"edgeTo":{"targetId":"thought_1","type":"supports"}}
think {"content":"P3","confidence":0.9,"edgeTo":{"targetId":"thought_2","type":"supports"}}
think {"content":"C1","confidence":0.2,"edgeTo":{"targetId":"thought_2","type":"contradicts"}}
think {"content":"C2","confidence":0.2,"edgeTo":{"targetId":"thought_4","type":"contradicts"}}
think {"content":"C3","confidence":0.6,"edgeTo":{"targetId":"thought_4","type":"challenges"}}
think {"content":"C4","confidence":0.5,"edgeTo":{"targetId":"thought_4","type":"contradicts"}}
evaluate {"nodeId":"thought_4"} => strength=0.08 depth_penalty=0.03 score=0.05
evaluate {"nodeId":"thought_1"} => strength=0.862
evaluate {"nodeId":"thought_2"} => strength=0.85
metacog {"action":"report"} => progress=conflicted open_objections=4`,

	"metacognition": `
think {"content":"a"}
think {"content":"b"}
think {"content":"c"} => progress=normal
think {"content":"d"} => progress=stalled
metacog {"action":"auto_update"} => strategy=sequential action=switch_strategy suggested_strategy=parallel
metacog {"action":"auto_update","apply":"true"} => strategy=parallel switched=true progress=normal
think {"parallel":[{"content":"e"},{"content":"e2","confidence":0.1}]}
think {"content":"f"} => strategy=parallel
think {"content":"g"}
metacog {"action":"report"} => action=unstuck
metacog {"action":"switch","strategy":"dialectic","reason":"why not"} => strategy=dialectic
think {"content":"h","confidence":0.7}
think {"content":"i","confidence":0.6}
think {"content":"j","confidence":0.5}
metacog {"action":"report"} => progress=falling action=backtrack
think {"content":"k","confidence":0.9}
think {"content":"l","confidence":0.9}
think {"content":"m","confidence":0.9}
metacog {"action":"report"} => action=conclude`,

	"pruning": `
think {"content":"캐시를 비우면 배포 직후의 빌드가 실패하는 문제가 사라진다","confidence":0.6}
think {"content":"캐시를 비우면 배포 직후의 빌드는 실패하는 문제가 사라진다","confidence":0.8}
think {"content":"The cache is the cause of the slow start of the service"}
think {"content":"The cache is not the cause of the slow start of the service"}
think {"content":"bad idea","confidence":0.15}
think {"content":"fine","parentId":"thought_4","confidence":0.7}
think {"content":"meh","confidence":0.3}
think {"content":"worse","confidence":0.3}
prune {"action":"analyze"} => applied=false cuts.#.thought=["thought_1","thought_5","thought_7","thought_8"]
prune {"action":"prune"} => applied=true cuts.#.thought=["thought_1","thought_5","thought_7","thought_8"]
graph {"action":"node","nodeId":"thought_2"} => node.status=active
graph {"action":"stats"} => stats.thoughts=8 stats.active=4`,

	"opposites are no duplicates": `
think {"content":"We should increase the connection pool size for the primary database server"}
think {"content":"We should decrease the connection pool size for the primary database server"}
think {"content":"The first request after a deploy of the service takes 1.5 seconds"}
think {"content":"The first request after a deploy of the service takes 15 seconds"}
think {"content":"the first request after a deploy of this service takes about 15 seconds."}
prune {"action":"analyze"} => cuts.#.thought=["thought_5"]`,

	"nor are swapped or moved words": `
think {"parallel":[{"content":"Turn the cache on for the checkout service"},{"content":"Turn the cache off for the checkout service"}]}
think {"parallel":[{"content":"Choose option A for the storage layer"},{"content":"Choose option B for the storage layer"}]}
think {"parallel":[{"content":"결제 서비스의 저장소로는 A안을 선택하는 것이 좋다"},{"content":"결제 서비스의 저장소로는 B안을 선택하는 것이 좋다"}]}
think {"parallel":[{"content":"We should migrate the billing data from MySQL to Postgres"},{"content":"We should migrate the billing data from Postgres to MySQL"}]}
think {"parallel":[{"content":"캐시 서버가 응답 지연의 원인이다"},{"content":"캐시 서버는 응답 지연의 원인이다"}]}
think {"parallel":[{"content":"For the billing service in the main production cluster stay stateful"},{"content":"For the billing service in the main production cluster stay stateless"}]}
think {"parallel":[{"content":"For the billing service in the main production cluster wait 5ms"},{"content":"For the billing service in the main production cluster wait 5s"}]}
think {"parallel":[{"content":"For the billing service in the main production cluster retry reads and not cache writes"},{"content":"For the billing service in the main production cluster not retry reads and cache writes"}]}
think {"parallel":[{"content":"For the billing service in the main production cluster it is safe to run"},{"content":"For the billing service in the main production cluster it is safe to run unless live"}]}
think {"parallel":[{"content":"For the billing service in the main production cluster 서버가 클라이언트를 호출한다"},{"content":"For the billing service in the main production cluster 서버를 클라이언트가 호출한다"}]}
prune {"action":"analyze"} => cuts.#.thought=["thought_10"]`,

	"nor is one fact that argues two things": `
think {"parallel":[{"content":"Use Postgres"},{"content":"Use MongoDB"}]}
think {"content":"The data is relational","edgeTo":{"targetId":"thought_1","type":"supports"}}
think {"content":"The data is relational","edgeTo":{"targetId":"thought_2","type":"contradicts"}}
think {"content":"The data is relational","edgeTo":{"targetId":"thought_1","type":"supports"}}
prune {"action":"prune"} => cuts.#.thought=["thought_5"]
graph {"action":"branches"} => branches.1.tip=thought_4`,

	"a payload is a switch too": `
think {"content":"a"}
think {"parallel":[{"content":"b"}]}
think {"parallel":[{"content":"c"}]}
think {"parallel":[{"content":"d"}]}
metacog {"action":"report"} => strategy=parallel action=unstuck
metacog {"action":"switch","strategy":"sequential"} => switched=true strategy=sequential`,

	"what is no support": `
think {"content":"a?","type":"question"}
think {"content":"b?","type":"question"}
think {"content":"c","type":"conclusion"}
think {"content":"d","type":"assumption","confidence":0.9,"knowledge":{"source":"s","content":"x","relevance":0}}
think {"content":"e","type":"conclusion"}
evaluate {} => critiques.#.thought=["thought_3","thought_4"] critiques.0.confidence_adjustment=-0.2`,

	"knowledge and critique": `
think {"content":"a","type":"assumption","confidence":0.9}
think {"content":"b","type":"conclusion"}
think {"content":"c","type":"hypothesis","knowledge":{"source":"runbook","content":"The pool holds 100 connections at most","relevance":0.8}}
think {"content":"d","type":"hypothesis","knowledge":{"source":"config","content":"The pool holds 20 connections at most","relevance":0.1}}
evaluate {"nodeId":"thought_3"} => knowledge_boost=0.04 score=0.52
evaluate {"findGaps":true,"validateKnowledge":true} => critiques.#.kind=["thin_conclusion","confident_assumption","unsupported_hypothesis"] knowledge_gaps.#.id=["thought_1","thought_2","thought_4"] knowledge_conflicts.0.sources=["runbook","config"]
evaluate {"critique":false} => critiques=`,

	"arguments as models send them": `
think {"content":"{\"a\":1}","tags":"[\"x\"]","confidence":"0.8","type":"Insight"}
think {"content":"b","tags":"y"}
think {"content":"c","parent_id":"thought_1","edgeTo":"{\"target_id\":\"thought_2\",\"type\":\"refines\"}"}
graph {"action":"node","node_id":"thought_1"} => node.content={"a":1} node.tags=["x"] node.confidence=0.8
graph {"action":"node","nodeId":"thought_3"} => edges.#.to=["thought_1","thought_2"]`,
}

func TestGraphTools(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			h := connect(t, setting{})
			for line := range strings.Lines(strings.TrimSpace(scenario)) {
				call, wants, _ := strings.Cut(line, " => ")
				tool, arguments, _ := strings.Cut(call, " ")
				reply := h.Call(tool, arguments)
				for want := range strings.FieldsSeq(wants) {
					if path, value, _ := strings.Cut(want, "="); reply.Get(path).String() != value || reply.Get("session").Str == "" {
						t.Errorf("%s\nwant %s in %s", call, want, reply.Raw)
					}
				}
			}
		})
	}
}
