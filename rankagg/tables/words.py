"""The words that tables use, by meaning: in lower case and without accents."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Who or what a row is about.
JUDGE = _words("""
    judge juror jury rater reviewer referee critic evaluator assessor examiner marker grader
    panelist panellist taster cupper adjudicator interviewer scorer expert site source j
    inspector publication outlet pollster ranker
    juge jure juez jurado evaluador avaliador giudice richter gutachter prufer""")
"""Voters whose names are public."""
SOURCE = _words("source site publication")
"""Beside a model, these say who reported its results, and are no judges."""
VOTER = JUDGE | _words("""
    voter vote ballot respondent resp response participant user username member email timestamp cvr
    annotator worker listener observer person tester consumer stakeholder reader
    votant electeur votante wahler horodateur zeitstempel""")
CRITERION = _words("criterion criteria dimension")
METRIC = _words("metric measure")
TASK = (
    CRITERION
    | METRIC
    | _words("""
    task benchmark dataset data set subset corpus partition scenario study indicator workload""")
)
OCCASION = _words("""
    round day week month year season session category heat stage date region location split
    horizon language lang domain instance problem sequence scene utterance prompt""")
"""When or where the items were compared."""
ELECTED = _words("candidate alternative option nominee candidat candidato kandidat")
"""Items whose voters are private, even where they give ratings."""
SYSTEM = _words("""
    model system method algorithm algo classifier estimator learner architecture approach
    agent llm strategy solver optimizer retriever detector framework library engine pipeline
    controller tracker encoder codec tool database policy forecaster technique embedder reranker
    network program compiler generator
    modele modelo modello modell methode metodo algorithme algoritmo algorithmus""")
"""Items that benchmarks measure."""
RACER = _words("athlete runner driver swimmer rider cyclist skier golfer boat crew horse")
"""Items whose results are as often times, places or strokes as points."""
ITEM = ELECTED | SYSTEM | RACER | _words("""
    item competitor contestant entrant entry skater diver gymnast couple player team film movie
    song album book game wine beer dish restaurant hotel product brand project proposal applicant
    application university institution document doc paper poster submission abstract startup
    vendor bidder supplier gene presenter performer finalist stimulus formulation treatment
    evaluatee act story essay piece costume squad feature flavour laptop pathway ligand
    equipe equipo projet proyecto projeto projekt progetto produit producto""")  # fmt: skip
PLACE = _words("country city school company provider")
"""Items, unless something else is: they also say where an item or a voter is from."""
VARIANT = _words("""
    variant config configuration setting version backbone checkpoint quantization quant mode
    harness scaffold kernel""")
CONTEST = _words("contest race office question election event query topic")
SEED = _words("seed fold trial rep repeat repetition replicate iteration run execution attempt")
LABEL = _words("id idx index name title number num no nr code address pk uuid nom nombre")
DETAIL = VOTER | _words("""
    id index row no number time date start end completion submitted modified last first full
    your name surname address phone zip postcode ip age gender sex precinct ward district batch
    style comment comments note notes remarks feedback duration total collector progress finished
    record recorded nom prenom nombre edad
    commentaire comentario kommentar bemerkung""")  # fmt: skip
"""Words about a ballot or its voter."""

WELL_KNOWN_SYSTEMS = _words("""
    gpt claude gemini gemma llama mistral mixtral qwen deepseek grok bert roberta whisper resnet
    vgg vit efficientnet yolo yolov unet lstm gru cnn mlp transformer svm svc knn xgboost xgb
    lightgbm lgbm catboost adaboost logistic regression randomforest arima baseline ours
    rf gbm lda lasso ridge""")
WELL_KNOWN_TASKS = _words("""
    mmlu gsm hellaswag hella arc truthfulqa truthful winogrande wino humaneval mbpp gpqa bbh ifeval
    musr aime piqa siqa boolq obqa squad triviaqa mmmu mmbench mathvista swe hle cola sst mrpc qqp
    mnli qnli rte sts nfcorpus scifact fiqa hotpotqa scidocs ocrbench qa lambada geekbench""")
"""Benchmarks that are reported as scores, and never as errors."""
SKILL = _words("""
    math maths coding reasoning knowledge writing reading retrieval classification clustering
    reranking summarization instruction helpfulness correctness coherence fluency faithfulness
    relevance safety robustness reliability quality merit design impact innovation innovative
    creativity originality novelty feasibility execution presentation delivery clarity content
    technical technique usability functionality polish teamwork communication soundness
    significance composition taste flavor flavour aroma texture appearance aftertaste""")
"""What a mark is given for."""

# What a number is.
RANK = _words("""
    rank ranks ranking ranked place placing placement position pos pl preference pref choice
    ordinal rang classement platz posicion puesto""")
RATING = _words("""
    rating ratings rate score scores mark marks point points pts grade star stars
    punkte puntos puntaje puntuacion pontos punteggio""")
SUMMARY = _words("""
    total tot sum mean average avg median overall moyenne promedio gesamt summe durchschnitt""")
ERROR = _words("error err se sem stderr")
COUNT = _words("""
    count counts weight weights votes voters ballots frequency freq multiplicity ballotcount
    votecount numvotes numvoters numballots numberofvotes numberofvoters numberofballots
    noofvotes noofvoters noofballots noofpapers""")
MERIT = _words("""
    accuracy acc precision prec recall auc auroc auprc aupr roc ap map rr mrr ndcg dcg bleu
    chrf rouge meteor cider comet em psnr ssim iou miou dice mcc kappa correlation corr spearman
    pearson pcc plcc srcc elo winrate success solved resolved pass reward sensitivity specificity
    likelihood mos smos f1 r2 top1 top5 exactmatch explained hitrate bertscore bleurt jaccard
    ari nmi silhouette pesq stoi sdr snr hota mota return returns sharpe bacc cindex concordance""")
DEMERIT = _words("""
    wer cer ter der eer per mse rmse mae mape smape mase nmae nmse nrmse rmsd rmsle crps ece
    brier nll logloss perplexity ppl bpc bpb fid fvd kid lpips epe ade fde fpr fnr frr fdr fp
    fn dists niqe brisque aic bic pvalue pval padj qvalue evalue hausdorff chamfer pinball
    wape wmape rmspe msle medae jer deviance qlike wql owa mcd hd95 assd absrel sqrel ate rpe
    igd falsepositive falsenegative falsealarm""")
HARM = _words("""
    error errors err loss losses regret penalty penalties deduction deductions faults mistakes
    failure failures failed violations hallucination toxicity deviation distance strokes risk
    makespan timeouts backtracks crashes collisions crime pollution corruption mortality
    harm harmful defects complaints hurdle hurdles marathon""")
"""Everyday words for what is bad. A task may have one in its name, as Error detection does."""
NO_CUSTOM = _words("""
    objective rtf rtfx librispeech tedlium gigaspeech voxpopuli fleurs wikitext par hole thru""")
"""Beside these, less is as likely to be better: in optimisation, speech, language models, golf."""
SLOW = _words("""
    time times runtime latency duration elapsed seconds secs sec ms minutes hours days weeks delay
    wait ttft rtf cost costs price usd memory mem ram vram flops gflops macs gmac gmacs energy
    bytes rss mib gib""")
FAST = _words("throughput speed speedup fps qps tps rps rtfx life endurance")
QUALIFIER = _words("""
    val valid validation test train training dev eval best final top macro micro weighted
    balanced at k m p per s pct percent cv rate win arena real cpu wall fit inference""")
"""Words beside a measure that name no task."""
FACT = _words("""
    params parameters param size dimensions dim dims layers context tokens length year date
    month epoch epochs steps iterations batch lr temperature shots samples instances classes
    features games matches played battles submissions entries downloads likes votes count
    order bib lane table booth room age confidence expertise factor ratio fraction gpus threads
    frames threshold tp tn url link license id no pk level bits dropout rows questions tasks
    turns words laps bye lat lon lng latitude longitude population
    nr startnr difficulty number stat statistic""")
CERTAIN_FACT = _words("""
    params parameters confidence expertise table booth room lane bib order year age no number
    epoch epochs id bye sd std stdev stddev ci lower upper""")
"""These are no scores even where their numbers look like some. Size or Memory may be a task."""
GIVEN_NAMES = _words("Ade Ari Em Ram Kid Jer Mark Per")
"""So spelled, these are likelier to be people than measures."""
CONTRAST = _words("""
    gain gained delta diff difference gap vs bias residual coverage
    reduction saved saving improvement""")
"""With one of these, a measure is set against something else, and its direction is open."""
